{% import "pptx/parts.xml" as parts %}
<p:sldMaster {{ parts.namespaces() }}>
  <p:cSld>
    <p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>
    <p:spTree>
      {{ parts.group() }}
      {{ parts.block(40, "Band", (0, 0, at.SLIDE[2], 10), "tx2") }}
      {{ parts.block(41, "Rule", (at.TITLE[0], at.TITLE[1] + at.TITLE[3] + 4, 56, 3), "accent2") }}
      {{ parts.placeholder("Title", "title", 0, at.TITLE, words.title, locale, anchor="b") }}
      {{ parts.placeholder("Text", "body", 1, at.CONTENT, words.text, locale) }}
      {{ parts.placeholder("Footer", "ftr", 3, at.FOOTER, footer.text, locale, footer.size, "muted", anchor="ctr") }}
      {{ parts.placeholder("Slide Number", "sldNum", 4, at.NUMBER, "", locale, 10, "muted", anchor="ctr", side="r") }}
      {% if logo %}{{ parts.picture(logo) }}{% endif %}
    </p:spTree>
  </p:cSld>
  {{ parts.color_map() }}
  <p:sldLayoutIdLst>
    {% for n in range(1, layouts + 1) %}<p:sldLayoutId id="{{ 2147483648 + n }}" r:id="layout{{ n }}"/>{% endfor %}
  </p:sldLayoutIdLst>
  <p:hf hdr="0" dt="0"/>
  <p:txStyles>
    <p:titleStyle>
      <a:lvl1pPr algn="l"><a:buNone/><a:defRPr sz="{{ sizes.title * 100 }}" b="1">{{ parts.fill("tx2") }}{{ parts.font("mj") }}</a:defRPr></a:lvl1pPr>
    </p:titleStyle>
    <p:bodyStyle>
      {% for level in range(1, 6) %}
      <a:lvl{{ level }}pPr marL="{{ parts.emu((level - 1) * at.INDENTS.support) }}" indent="0" algn="l">
        <a:spcBef><a:spcPts val="{{ 1000 if level == 1 else 100 }}"/></a:spcBef>
        <a:buNone/>
        <a:defRPr sz="{{ sizes.text * 100 }}">{{ parts.fill("tx1") }}{{ parts.font("mn") }}</a:defRPr>
      </a:lvl{{ level }}pPr>
      {% endfor %}
    </p:bodyStyle>
    <p:otherStyle>
      <a:defPPr><a:defRPr lang="{{ locale }}"/></a:defPPr>
      <a:lvl1pPr><a:defRPr sz="1800">{{ parts.fill("tx1") }}{{ parts.font("mn") }}</a:defRPr></a:lvl1pPr>
    </p:otherStyle>
  </p:txStyles>
</p:sldMaster>
