{% import "pptx/parts.xml" as parts %}
{% set is_cover = "subtitle" in boxes %}
<p:sldLayout {{ parts.namespaces() }} preserve="1"{% if is_cover %} type="title" showMasterSp="0"{% else %} userDrawn="1"{% endif %}>
  <p:cSld name="{{ name }}">
    <p:spTree>
      {{ parts.group() }}
      {% if is_cover %}
      {{ parts.block(40, "Band", at.COVER_BAND, "tx2") }}
      {{ parts.block(41, "Rule", (0, at.COVER_BAND[3], at.COVER_BAND[2], 6), "accent2") }}
      {% if cover_logo %}{{ parts.picture(cover_logo) }}{% endif %}
      {% endif %}
      {% for part, box in boxes.items() %}
      {% set index, label = indexes[part], part | replace("_", " ") | title %}
      {% if part == "title" and is_cover %}
      {{ parts.placeholder(label, "ctrTitle", index, box, words.title, locale, sizes.cover, "bg1", bold=true, anchor="b") }}
      {% elif part == "title" %}
      {{ parts.placeholder(label, "title", index, box, words.title, locale, anchor="b") }}
      {% elif part == "subtitle" %}
      {{ parts.placeholder(label, "subTitle", index, box, words.text, locale, sizes[part], "bg1") }}
      {% elif part == "byline" %}
      {{ parts.placeholder(label, "body", index, box, words.text, locale, sizes[part], anchor="ctr") }}
      {% elif part == "text" %}
      {{ parts.placeholder(label, "body", index, box, words.text, locale) }}
      {% elif part == "caption" %}
      {{ parts.placeholder(label, "body", index, box, words.text, locale, sizes[part], "tx2", bold=true) }}
      {% elif part in ("chart", "table") %}
      {{ parts.placeholder(label, "pic" if part == "chart" else "tbl", index, box, "", locale) }}
      {% elif part == "caution" %}
      {{ parts.placeholder(label, "body", index, box, words.text, locale, sizes[part], anchor="ctr", ground="bg2", insets=at.CAUTION_INSETS) }}
      {% elif part == "footer" %}
      {{ parts.placeholder(label, "ftr", index, box, footer.text, locale, anchor="ctr") }}
      {% elif part == "number" %}
      {{ parts.placeholder(label, "sldNum", index, box, "", locale, anchor="ctr") }}
      {% else %}
      {{ parts.placeholder(label, "body", index, box, words.text, locale, sizes[part], "muted", anchor="t" if part == "note" else "b") }}
      {% endif %}
      {% endfor %}
    </p:spTree>
  </p:cSld>
  <p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>
</p:sldLayout>
