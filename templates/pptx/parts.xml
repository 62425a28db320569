{# Shapes for the master and its layouts. Boxes are in points. #}
{% macro namespaces() %}xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"{% endmacro %}

{% macro emu(points) %}{{ (points * 12700) | round | int }}{% endmacro %}

{% macro fill(color) %}<a:solidFill><a:schemeClr val="{{ color }}"/></a:solidFill>{% endmacro %}

{% macro muted() %}<a:solidFill><a:schemeClr val="tx1"><a:lumMod val="75000"/><a:lumOff val="25000"/></a:schemeClr></a:solidFill>{% endmacro %}

{% macro font(kind) %}<a:latin typeface="+{{ kind }}-lt"/><a:ea typeface="+{{ kind }}-ea"/><a:cs typeface="+{{ kind }}-cs"/>{% endmacro %}

{% macro frame(box) %}
<a:xfrm><a:off x="{{ emu(box[0]) }}" y="{{ emu(box[1]) }}"/><a:ext cx="{{ emu(box[2]) }}" cy="{{ emu(box[3]) }}"/></a:xfrm>
<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
{% endmacro %}

{% macro group() %}<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>{% endmacro %}

{% macro color_map() %}
<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" hlink="hlink" folHlink="folHlink"{% for n in range(1, 7) %} accent{{ n }}="accent{{ n }}"{% endfor %}/>
{% endmacro %}

{% macro block(id, name, box, color) %}
<p:sp>
  <p:nvSpPr><p:cNvPr id="{{ id }}" name="{{ name }}"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>
  <p:spPr>{{ frame(box) }}{{ fill(color) }}<a:ln><a:noFill/></a:ln></p:spPr>
</p:sp>
{% endmacro %}

{% macro picture(box) %}
<p:pic>
  <p:nvPicPr><p:cNvPr id="50" name="Logo" descr="Logo"/><p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr><p:nvPr userDrawn="1"/></p:nvPicPr>
  <p:blipFill><a:blip r:embed="logo"/><a:stretch><a:fillRect/></a:stretch></p:blipFill>
  <p:spPr>{{ frame(box) }}</p:spPr>
</p:pic>
{% endmacro %}

{# Text fits as it is written. Shrinking is for later edits, and for a font that stands in for a missing one. #}
{% macro placeholder(name, type, index, box, text, locale, size=0, color="", bold=false, anchor="t", side="l", ground="", insets=(0, 0)) %}
<p:sp>
  <p:nvSpPr>
    <p:cNvPr id="{{ index + 2 }}" name="{{ name }}"/><p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>
    <p:nvPr><p:ph type="{{ type }}"{% if index %} idx="{{ index }}"{% endif %}/></p:nvPr>
  </p:nvSpPr>
  <p:spPr>{{ frame(box) }}{% if ground %}{{ fill(ground) }}{% endif %}</p:spPr>
  <p:txBody>
    <a:bodyPr wrap="square" lIns="{{ emu(insets[0]) }}" tIns="{{ emu(insets[1]) }}" rIns="{{ emu(insets[0]) }}" bIns="{{ emu(insets[1]) }}" anchor="{{ anchor }}"><a:normAutofit/></a:bodyPr>
    <a:lstStyle>
      {% if size %}
      <a:lvl1pPr algn="{{ side }}"><a:spcBef><a:spcPts val="0"/></a:spcBef><a:defRPr sz="{{ size * 100 }}" b="{{ bold | int }}">{{ muted() if color == "muted" else fill(color or "tx1") }}</a:defRPr></a:lvl1pPr>
      {% endif %}
    </a:lstStyle>
    <a:p>
      {% if type == "sldNum" %}
      <a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:rPr lang="{{ locale }}"/><a:t>‹#›</a:t></a:fld>
      {% elif text %}
      <a:r><a:rPr lang="{{ locale }}"/><a:t>{{ text }}</a:t></a:r>
      {% endif %}
    </a:p>
  </p:txBody>
</p:sp>
{% endmacro %}
