{% import "pptx/parts.xml" as parts %}
<a:tblStyleLst xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" def="{{ table_style }}">
  <a:tblStyle styleId="{{ table_style }}" styleName="Report">
    <a:wholeTbl>
      <a:tcTxStyle><a:fontRef idx="minor"/><a:schemeClr val="dk1"/></a:tcTxStyle>
      <a:tcStyle>
        <a:tcBdr>
          {% for side in ("left", "right", "top", "bottom", "insideH", "insideV") %}
          <a:{{ side }}><a:ln w="9525">{% if side == "bottom" %}{{ parts.fill("dk2") }}{% else %}<a:noFill/>{% endif %}</a:ln></a:{{ side }}>
          {% endfor %}
        </a:tcBdr>
        <a:fill>{{ parts.fill("lt1") }}</a:fill>
      </a:tcStyle>
    </a:wholeTbl>
    <a:band2H><a:tcStyle><a:tcBdr/><a:fill>{{ parts.fill("lt2") }}</a:fill></a:tcStyle></a:band2H>
    <a:firstRow>
      <a:tcTxStyle b="on"><a:fontRef idx="minor"/><a:schemeClr val="lt1"/></a:tcTxStyle>
      <a:tcStyle><a:tcBdr/><a:fill>{{ parts.fill("dk2") }}</a:fill></a:tcStyle>
    </a:firstRow>
  </a:tblStyle>
</a:tblStyleLst>
