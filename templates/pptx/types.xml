{% set office = "application/vnd.openxmlformats-officedocument" %}
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
  <Default Extension="png" ContentType="image/png"/>
  <Override PartName="/ppt/presentation.xml" ContentType="{{ office }}.presentationml.presentation.main+xml"/>
  {% for name in ("presProps", "viewProps", "tableStyles") %}
  <Override PartName="/ppt/{{ name }}.xml" ContentType="{{ office }}.presentationml.{{ name }}+xml"/>
  {% endfor %}
  {% for name, count in {"slideMaster": 1, "notesMaster": 1, "slideLayout": layouts}.items() %}
  {% for n in range(1, count + 1) %}
  <Override PartName="/ppt/{{ name }}s/{{ name }}{{ n }}.xml" ContentType="{{ office }}.presentationml.{{ name }}+xml"/>
  {% endfor %}
  {% endfor %}
  {% for n in (1, 2) %}
  <Override PartName="/ppt/theme/theme{{ n }}.xml" ContentType="{{ office }}.theme+xml"/>
  {% endfor %}
</Types>
