{% from "docx/parts.xml" import namespaces %}
{% macro kind(id, format, text, indent) %}
<w:abstractNum w:abstractNumId="{{ id }}">
  <w:multiLevelType w:val="singleLevel"/>
  <w:lvl w:ilvl="0">
    <w:start w:val="1"/><w:numFmt w:val="{{ format }}"/><w:lvlText w:val="{{ text }}"/><w:lvlJc w:val="left"/>
    <w:pPr><w:ind w:left="{{ indent }}" w:hanging="{{ indent }}"/></w:pPr>
    {% if template != "appendix" %}<w:rPr><w:color w:val="{{ colors.accent_text }}"/></w:rPr>{% endif %}
  </w:lvl>
</w:abstractNum>
{% endmacro %}
{% set kinds = {"bullets": 1, "numbers": 2, "findings": 2 if template == "appendix" else 3} %}
<w:numbering {{ namespaces }}>
{{ kind(1, "bullet", "•", 320) }}
{{ kind(2, "decimal", "%1.", 360) }}
{{ kind(3, "decimal", "%1", 520) }}
{# The first three are for the list styles. Then each list has its own, so that it counts from one. #}
{% for role in ["bullets", "numbers", "findings"] + lists %}
<w:num w:numId="{{ loop.index }}">
  <w:abstractNumId w:val="{{ kinds[role] }}"/>
  {% if loop.index > 3 %}<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>{% endif %}
</w:num>
{% endfor %}
</w:numbering>
