{# Pieces of WordprocessingML. The children of w:pPr and w:rPr must keep the schema's order. #}
{% set namespaces -%}
xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
{%- endset %}

{% macro run(text, style="") %}
{% if text %}
<w:r>{% if style %}<w:rPr><w:rStyle w:val="{{ style }}"/></w:rPr>{% endif %}<w:t xml:space="preserve">{{ text }}</w:t></w:r>
{% endif %}
{% endmacro %}

{% macro paragraph(style, content, keep=false) %}
<w:p><w:pPr><w:pStyle w:val="{{ style }}"/>{% if keep %}<w:keepNext/>{% endif %}</w:pPr>{{ content }}</w:p>
{% endmacro %}

{% macro mark(kind, style="") %}
<w:r>{% if style %}<w:rPr><w:rStyle w:val="{{ style }}"/></w:rPr>{% endif %}<w:fldChar w:fldCharType="{{ kind }}"/></w:r>
{% endmacro %}

{% macro begin(code, style="") %}
{{ mark("begin", style) }}
<w:r>{% if style %}<w:rPr><w:rStyle w:val="{{ style }}"/></w:rPr>{% endif %}<w:instrText xml:space="preserve"> {{ code }} </w:instrText></w:r>
{{ mark("separate", style) }}
{% endmacro %}

{# A field shows `result` until Word updates it. #}
{% macro field(code, result, style="") %}
{{ begin(code, style) }}{{ run(result, style) }}{{ mark("end", style) }}
{% endmacro %}

{# `size` is in points, and `number` is unique in the file. #}
{% macro picture(id, number, size, alt) %}
{% set extent %}cx="{{ (size[0] * 12700) | int }}" cy="{{ (size[1] * 12700) | int }}"{% endset %}
<w:r><w:drawing>
  <wp:inline xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" distT="0" distB="0" distL="0" distR="0">
    <wp:extent {{ extent }}/>
    <wp:docPr id="{{ number }}" name="{{ id }}" descr="{{ alt }}"/>
    <wp:cNvGraphicFramePr><a:graphicFrameLocks noChangeAspect="1"/></wp:cNvGraphicFramePr>
    <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture">
      <pic:pic xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture">
        <pic:nvPicPr><pic:cNvPr id="{{ number }}" name="{{ id }}.png"/><pic:cNvPicPr/></pic:nvPicPr>
        <pic:blipFill><a:blip r:embed="{{ id }}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>
        <pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {{ extent }}/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom></pic:spPr>
      </pic:pic>
    </a:graphicData></a:graphic>
  </wp:inline>
</w:drawing></w:r>
{% endmacro %}
