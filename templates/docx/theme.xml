{# Puts the report's colours and fonts in Word's and PowerPoint's menus. The schema wants three of each kind of fill and line. #}
{% set fill %}<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>{% endset %}
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="reportgen"><a:themeElements>
  <a:clrScheme name="reportgen">
    {% for slot, color in {"dk1": ink | default("000000"), "lt1": "FFFFFF", "dk2": colors.primary, "lt2": colors.tint}.items() %}
    <a:{{ slot }}><a:srgbClr val="{{ color }}"/></a:{{ slot }}>
    {% endfor %}
    {% for color in palette[:6] %}
    <a:accent{{ loop.index }}><a:srgbClr val="{{ color[1:] | upper }}"/></a:accent{{ loop.index }}>
    {% endfor %}
    <a:hlink><a:srgbClr val="{{ colors.primary }}"/></a:hlink>
    <a:folHlink><a:srgbClr val="{{ colors.muted }}"/></a:folHlink>
  </a:clrScheme>
  <a:fontScheme name="reportgen">
    {% for slot, name in {"major": fonts.heading, "minor": fonts.text}.items() %}
    <a:{{ slot }}Font><a:latin typeface="{{ name }}"/><a:ea typeface=""/><a:cs typeface=""/></a:{{ slot }}Font>
    {% endfor %}
  </a:fontScheme>
  <a:fmtScheme name="reportgen">
    <a:fillStyleLst>{{ fill * 3 }}</a:fillStyleLst>
    <a:lnStyleLst>{% for _ in range(3) %}<a:ln w="6350">{{ fill }}</a:ln>{% endfor %}</a:lnStyleLst>
    <a:effectStyleLst>{% for _ in range(3) %}<a:effectStyle><a:effectLst/></a:effectStyle>{% endfor %}</a:effectStyleLst>
    <a:bgFillStyleLst>{{ fill * 3 }}</a:bgFillStyleLst>
  </a:fmtScheme>
</a:themeElements></a:theme>
