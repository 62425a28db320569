{% import "pptx/parts.xml" as parts %}
<p:notesMaster {{ parts.namespaces() }}>
  <p:cSld>
    <p:spTree>
      {{ parts.group() }}
      <p:sp>
        <p:nvSpPr>
          <p:cNvPr id="2" name="Slide"/><p:cNvSpPr><a:spLocks noGrp="1" noRot="1" noChangeAspect="1"/></p:cNvSpPr>
          <p:nvPr><p:ph type="sldImg" idx="2"/></p:nvPr>
        </p:nvSpPr>
        <p:spPr>{{ parts.frame((54, 54, 432, 243)) }}<a:noFill/><a:ln w="6350">{{ parts.muted() }}</a:ln></p:spPr>
      </p:sp>
      {{ parts.placeholder("Notes", "body", 3, (54, 320, 432, 350), words.text, locale) }}
    </p:spTree>
  </p:cSld>
  {{ parts.color_map() }}
  <p:notesStyle>
    <a:lvl1pPr><a:spcAft><a:spcPts val="600"/></a:spcAft><a:defRPr sz="1200">{{ parts.fill("tx1") }}{{ parts.font("mn") }}</a:defRPr></a:lvl1pPr>
  </p:notesStyle>
</p:notesMaster>
