{# Type sizes are in half points, rules in eighths of a point, and other lengths in twentieths. #}
{% from "docx/parts.xml" import namespaces %}
{% set journal, brief = template == "appendix", template == "brief" %}
{% set strong = colors.ink if journal and not branded else colors.primary %}
{% set centred = "center" if journal else "left" %}

{% macro font(name) %}<w:rFonts w:ascii="{{ name }}" w:hAnsi="{{ name }}" w:cs="{{ name }}"/>{% endmacro %}
{% macro rule(side, size, color, space=0) %}<w:{{ side }} w:val="single" w:sz="{{ size }}" w:space="{{ space }}" w:color="{{ color }}"/>{% endmacro %}

{% macro type(size=0, color="", bold=false, italic=false, heading=false) %}
<w:rPr>
  {% if heading %}{{ font(fonts.heading) }}{% endif %}
  {% if bold %}<w:b/>{% endif %}
  {% if italic %}<w:i/>{% endif %}
  {% if color %}<w:color w:val="{{ color }}"/>{% endif %}
  {% if size %}<w:sz w:val="{{ size }}"/>{% endif %}
</w:rPr>
{% endmacro %}

{% macro paragraph(id, name, letters="", before=0, after=0, single=false, keep=false, list=0, border="", fill="", tab=false, left=0, right=0, align="", level=0, base="Normal") %}
<w:style w:type="paragraph" w:styleId="{{ id }}">
  <w:name w:val="{{ name }}"/><w:basedOn w:val="{{ base }}"/>
  {% if level %}<w:next w:val="BodyText"/>{% endif %}
  <w:qFormat/>
  <w:pPr>
    {% if keep %}<w:keepNext/>{% endif %}
    {% if keep or border %}<w:keepLines/>{% endif %}
    {% if list %}<w:numPr><w:numId w:val="{{ list }}"/></w:numPr>{% endif %}
    {% if border %}<w:pBdr>{{ border }}</w:pBdr>{% endif %}
    {% if fill %}<w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{% endif %}
    {% if tab %}<w:tabs><w:tab w:val="right" w:pos="{{ page.line }}"/></w:tabs>{% endif %}
    <w:spacing w:before="{{ before }}" w:after="{{ after }}"{% if single %} w:line="240" w:lineRule="auto"{% endif %}/>
    {% if left %}<w:ind w:left="{{ left }}" w:right="{{ right }}"/>{% endif %}
    {% if align %}<w:jc w:val="{{ align }}"/>{% endif %}
    {% if level %}<w:outlineLvl w:val="{{ level - 1 }}"/>{% endif %}
  </w:pPr>
  {{ letters }}
</w:style>
{% endmacro %}

{% macro character(id, letters) %}
<w:style w:type="character" w:styleId="{{ id }}"><w:name w:val="{{ id }}"/>{{ letters }}</w:style>
{% endmacro %}

<w:styles {{ namespaces }}>
<w:docDefaults>
  <w:rPrDefault><w:rPr>{{ font(fonts.text) }}<w:sz w:val="20"/><w:lang w:val="{{ locale }}"/></w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:widowControl/><w:spacing w:line="{{ 252 if journal else 269 }}" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
{{ paragraph("BodyText", "Body Text", after=120) }}
{{ paragraph("Lead", "Lead", type(20 if journal else 22), after=140, base="BodyText") }}
{{ paragraph("Aside", "Aside", type(18, colors.muted), after=120) }}
{{ paragraph("Equation", "Equation", before=60, after=160, left=300, right=300, align=centred) }}
{{ paragraph("Quote", "Quote", before=120, after=140, border=rule("left", 12, colors.line, 9), left=220) }}
{% if journal %}
{{ paragraph("Callout", "Callout", type(18), 160, 180, border=rule("left", 12, strong, 7), left=170) }}
{% else %}
{% set frame %}{{ rule("top", 4, colors.tint, 5) }}{{ rule("left", 18, colors.accent, 7) }}{{ rule("bottom", 4, colors.tint, 5) }}{{ rule("right", 4, colors.tint, 7) }}{% endset %}
{{ paragraph("Callout", "Callout", type(18), 180, 200, border=frame, fill=colors.tint, left=185, right=150) }}
{% endif %}

{{ paragraph("Logo", "Logo", after=200, single=true, align=centred) }}
{% if brief %}
{{ paragraph("Title", "Title", type(44 if title | length < 70 else 35, "FFFFFF", bold=true, heading=true), 160, 80, single=true) }}
{{ paragraph("Subtitle", "Subtitle", type(23, "FFFFFF"), after=60) }}
{{ paragraph("Byline", "Byline", type(19, "FFFFFF"), after=120) }}
{% else %}
{{ paragraph("Title", "Title", type(39, strong, bold=true, heading=true), after=100, single=true, align=centred) }}
{{ paragraph("Subtitle", "Subtitle", type(24, italic=journal), after=80, align=centred) }}
{{ paragraph("Byline", "Byline", type(20, "" if journal else colors.muted), after=120, align=centred) }}
{% endif %}
{{ paragraph("Heading1", "heading 1", type(29 if brief else 26, strong, bold=true, heading=true), 360, 140, single=true, keep=true, border=rule("top", 12, colors.accent, 7) if brief else "", level=1) }}
{{ paragraph("Heading2", "heading 2", type(26 if brief else 22, strong, bold=true, heading=true), 280, 90, single=true, keep=true, level=2) }}
{{ paragraph("Heading3", "heading 3", type(20, strong, bold=not journal, italic=journal, heading=true), 200, 60, single=true, keep=true, level=3) }}
{{ paragraph("TOCHeading", "TOC Heading", type(20, strong if journal else colors.accent_text, bold=true), 280, 80, keep=true) }}
{{ paragraph("TOC1", "toc 1", type(18), before=30, single=true, tab=true) }}
{{ paragraph("TOC2", "toc 2", type(18, colors.muted), single=true, tab=true, left=220) }}
{{ paragraph("Header", "header", type(16, colors.muted, italic=journal), single=true, tab=true) }}
{{ paragraph("Footer", "footer", type(16, colors.muted), single=true, tab=true) }}
{% for name in ["Header", "Footer"] if landscape %}
<w:style w:type="paragraph" w:styleId="Landscape{{ name }}">
  <w:name w:val="Landscape {{ name }}"/><w:basedOn w:val="{{ name }}"/>
  <w:pPr><w:tabs><w:tab w:val="clear" w:pos="{{ page.line }}"/><w:tab w:val="right" w:pos="{{ page.landscape_line }}"/></w:tabs></w:pPr>
</w:style>
{% endfor %}

{{ paragraph("ListBullet", "List Bullet", after=70, list=1) }}
{{ paragraph("ListNumber", "List Number", after=70, list=2) }}
{{ paragraph("Finding", "Finding", type(22 if brief else 21, strong, bold=true, heading=true), 80, 30, single=true, keep=true, list=3, border=rule("top", 4, colors.line, 5)) }}
{{ paragraph("FindingText", "Finding Text", after=80, left=520) }}

{{ paragraph("Caption", "caption", type(19, bold=not journal), 200, 80, single=true, align="center" if journal and style == "aea" else "") }}
{{ paragraph("Figure", "Figure", before=80, single=true, align="center") }}
{{ paragraph("Note", "Note", type(16, "" if journal else colors.muted), 70, 240, single=true) }}
{{ paragraph("Gap", "Gap", type(12), single=true) }}
{{ paragraph("TableText", "Table Text", type(18), single=true) }}
{{ paragraph("TableHeader", "Table Header", type(color="" if journal else strong, bold=not journal), 20, 20, keep=true, base="TableText") }}
{{ paragraph("TableGroup", "Table Group", before=20, keep=true, border=rule("bottom", 4, strong, 2), base="TableHeader") }}
{{ paragraph("TableSubheading", "Table Subheading", type(color=strong, bold=not journal, italic=journal), 60, base="TableText") }}
<w:style w:type="table" w:styleId="ReportTable">
  <w:name w:val="Report Table"/>
  <w:tblPr>
    <w:tblBorders>
      {{ rule("top", 8, strong) }}{{ rule("bottom", 8, strong) }}
      {% if not journal %}{{ rule("insideH", 2, colors.line) }}{% endif %}
    </w:tblBorders>
    <w:tblCellMar>
      {% for side in ["top", "bottom"] %}<w:{{ side }} w:w="{{ 35 if journal else 55 }}" w:type="dxa"/>{% endfor %}
    </w:tblCellMar>
  </w:tblPr>
</w:style>

{{ character("Label", type(bold=style != "aea") if journal else type(16, colors.accent_text)) }}
{{ character("Strong", type(color=strong, bold=true, italic=journal)) }}
{{ character("Emphasis", type(italic=true)) }}
{{ character("Hyperlink", type(color=colors.primary)) }}
<w:style w:type="character" w:styleId="Code">
  <w:name w:val="Code"/><w:rPr><w:noProof/><w:shd w:val="clear" w:color="auto" w:fill="{{ colors.tint }}"/></w:rPr>
</w:style>
</w:styles>
