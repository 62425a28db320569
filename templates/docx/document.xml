{% from "docx/parts.xml" import namespaces, run, paragraph, mark, begin, field, picture %}
{% set side = (page.width - page.line) // 2 %}
{% set counted = namespace(lists=0) %}
{% set section = namespace(first=true, landscape=false, full=false) %}

{% macro section_end() %}
<w:sectPr>
  <w:headerReference w:type="default" r:id="{{ 'landscapeHeader' if section.landscape else 'header' }}"/>
  <w:headerReference w:type="first" r:id="firstHeader"/>
  <w:footerReference w:type="default" r:id="{{ 'landscapeFooter' if section.landscape else 'footer' }}"/>
  <w:footerReference w:type="first" r:id="firstFooter"/>
  {% if section.landscape %}
  <w:pgSz w:w="{{ page.height }}" w:h="{{ page.width }}" w:orient="landscape"/>
  {% else %}
  <w:pgSz w:w="{{ page.width }}" w:h="{{ page.height }}"/>
  {% endif %}
  {% set margin = 20 * landscape.margin if section.landscape else side %}
  <w:pgMar w:top="1400" w:right="{{ margin }}" w:bottom="1300" w:left="{{ margin }}" w:header="640" w:footer="600" w:gutter="0"/>
  {% if section.first %}<w:titlePg/>{% endif %}
</w:sectPr>
{% endmacro %}

{% macro bookmarked(anchor, content) %}
<w:bookmarkStart w:id="{{ bookmarks[anchor][4:] }}" w:name="{{ bookmarks[anchor] }}"/>{{ content }}<w:bookmarkEnd w:id="{{ bookmarks[anchor][4:] }}"/>
{% endmacro %}

{% macro styled(span) %}
{% set style = "Code" if span.code else "Hyperlink" if span.link and not span.reference else "" %}
<w:r>
  <w:rPr>
    {% if style %}<w:rStyle w:val="{{ style }}"/>{% endif %}
    {% if span.bold %}<w:b/>{% endif %}
    {% if span.italic %}<w:i/>{% endif %}
  </w:rPr>
  <w:t xml:space="preserve">{{ span.text }}</w:t>
</w:r>
{% endmacro %}

{% macro text(spans) %}
{% for span in spans %}
{% set anchor = span.link[1:] if span.link[:1] == "#" else "" %}
{% if span.reference %}
{{ begin("REF " ~ bookmarks[anchor] ~ " \\h \\* MERGEFORMAT") }}{{ styled(span) }}{{ mark("end") }}
{% elif anchor %}
<w:hyperlink w:anchor="{{ bookmarks[anchor] }}">{{ styled(span) }}</w:hyperlink>
{% elif span.link %}
<w:hyperlink r:id="{{ links[span.link] }}">{{ styled(span) }}</w:hyperlink>
{% else %}
{{ styled(span) }}
{% endif %}
{% endfor %}
{% endmacro %}

{% macro caption(part, keep) %}
{% set label = labels[part.anchor] %}
{% set content %}
{{ bookmarked(part.anchor, run(label.before, "Label") + (label.code and field(label.code, label.number, "Label")) + run(label.after, "Label")) }}
{% if template != "appendix" or style == "apa" %}<w:r><w:br/></w:r>{% else %}{{ run(". ", "Label") }}{% endif %}
{{ run(part.caption, "Emphasis" if template == "appendix" and style == "apa" else "") }}
{% endset %}
{{ paragraph("Caption", content, keep) }}
{% endmacro %}

{% macro numbered(entry) %}
{% if entry.number %}{{ run(entry.number ~ "\u2002") }}{% endif %}{{ run(entry.title) }}
{% endmacro %}

{% set titles %}
{{ paragraph("Title", run(title)) }}
{% if subtitle %}{{ paragraph("Subtitle", run(subtitle)) }}{% endif %}
{% if authors or date %}{{ paragraph("Byline", run([authors | join(", "), date] | select | join(" · "))) }}{% endif %}
{% endset %}

<w:document {{ namespaces }}><w:body>
{% if logo and template != "brief" %}{{ paragraph("Logo", picture("logo", 1, logo.large, authors | join(", ") or title)) }}{% endif %}
{% if template == "brief" %}
{# A table of one cell is the band of colour that runs from edge to edge behind the title. #}
<w:tbl>
  <w:tblPr>
    <w:tblW w:w="{{ page.width }}" w:type="dxa"/><w:jc w:val="center"/>
    <w:tblBorders><w:bottom w:val="single" w:sz="36" w:space="0" w:color="{{ colors.accent }}"/></w:tblBorders>
    <w:tblLayout w:type="fixed"/>
    <w:tblCellMar><w:left w:w="{{ side }}" w:type="dxa"/><w:right w:w="{{ side }}" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblGrid><w:gridCol w:w="{{ page.width }}"/></w:tblGrid>
  <w:tr>
    <w:trPr><w:trHeight w:val="1500"/></w:trPr>
    <w:tc>
      <w:tcPr><w:tcW w:w="{{ page.width }}" w:type="dxa"/><w:shd w:val="clear" w:color="auto" w:fill="{{ colors.primary }}"/><w:vAlign w:val="center"/></w:tcPr>
      {{ titles }}
    </w:tc>
  </w:tr>
</w:tbl>
{% else %}
{{ titles }}
{% endif %}

{% if template != "update" and contents | length > 2 %}
{# docx.py fills in the page numbers that it expects. They are fields, so an update corrects them. #}
<w:sdt>
  <w:sdtPr><w:docPartObj><w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/></w:docPartObj></w:sdtPr>
  <w:sdtContent>
    {{ paragraph("TOCHeading", run(words.contents)) }}
    {% for entry in contents %}
    <w:p>
      <w:pPr><w:pStyle w:val="TOC{{ 1 if entry.top else 2 }}"/></w:pPr>
      {% if loop.first %}{{ begin('TOC \\o "1-%d" \\h \\z' % (2 if contents | rejectattr("top") | list else 1)) }}{% endif %}
      <w:hyperlink w:anchor="{{ bookmarks[entry.anchor] }}">
        {{ numbered(entry) }}<w:r><w:tab/></w:r>
        {{ begin("PAGEREF " ~ bookmarks[entry.anchor] ~ " \\h") }}<w:r><w:t page-of="{{ bookmarks[entry.anchor] }}"/></w:r>{{ mark("end") }}
      </w:hyperlink>
      {% if loop.last %}{{ mark("end") }}{% endif %}
    </w:p>
    {% endfor %}
  </w:sdtContent>
</w:sdt>
{% endif %}

{% for part in sections recursive %}
{% if section.full or (part.landscape and not section.landscape) %}
{{ section_end() }}
{% set section.first = false %}
{% set section.landscape = part.landscape %}
{% endif %}
{% set section.full = part.landscape and part.kind == "table" %}
{% if part.kind == "section" %}
{% if part.title %}
<w:p>
  <w:pPr><w:pStyle w:val="{{ 'Heading%d' % ([part.level - 1, 3] | min) }}"/></w:pPr>
  {{ bookmarked(part.anchor, numbered(part)) }}
</w:p>
{% else %}
{{ bookmarked(part.anchor, "") }}
{% endif %}
{{ loop(part.blocks) }}
{% elif part.kind == "paragraph" %}
{% set next = loop.nextitem | default({}) %}
{% set keep = next.get("role") == "equation" or (template == "brief" and loop.first and next.get("kind") == "figure") %}
{{ paragraph("BodyText" if part.role == "body" else part.role | capitalize, text(part.text), keep) }}
{% elif part.kind == "list" %}
{% set counted.lists = counted.lists + 1 %}
{% set stacked = part.role == "findings" and template != "appendix" %}
{% for entry in part.entries %}
<w:p>
  <w:pPr>
    <w:pStyle w:val="{{ 'ListBullet' if part.role == 'bullets' else 'Finding' if stacked else 'ListNumber' }}"/>
    <w:numPr><w:ilvl w:val="0"/><w:numId w:val="{{ 3 + counted.lists }}"/></w:numPr>
  </w:pPr>
  {{ text(entry[:1] if stacked else entry) }}
</w:p>
{% if stacked and entry[1:] %}
{{ paragraph("FindingText", text([dict(entry[1], text=entry[1].text.lstrip())] + entry[2:])) }}
{% endif %}
{% endfor %}
{% elif part.kind == "callout" %}
{{ paragraph("Callout", run(part.title, "Strong") + "<w:r><w:br/></w:r>" | safe + run(part.text)) }}
{% elif part.kind == "table" %}
{{ caption(part, true) }}
{{ tables[part.anchor] }}
{{ paragraph("Note" if part.note else "Gap", run(part.note)) }}
{% else %}
{% set above = template != "appendix" or style == "apa" %}
{% set name = bookmarks[part.anchor] %}
{% if above %}{{ caption(part, true) }}{% endif %}
{{ paragraph("Figure", picture(name, name[4:], sizes[part.anchor], part.alt), not above or part.note) }}
{% if not above %}{{ caption(part, part.note) }}{% endif %}
{% if part.note %}{{ paragraph("Note", run(part.note)) }}{% endif %}
{% endif %}
{% else %}
<w:p/>
{% endfor %}
{{ section_end() }}
</w:body></w:document>
