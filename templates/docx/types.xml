{% set office = "application/vnd.openxmlformats-officedocument" %}
{% set word = office ~ ".wordprocessingml" %}
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
  <Default Extension="xml" ContentType="application/xml"/>
  <Default Extension="png" ContentType="image/png"/>
  <Default Extension="odttf" ContentType="application/vnd.openxmlformats-officedocument.obfuscatedFont"/>
  <Override PartName="/docProps/core.xml" ContentType="application/vnd.openxmlformats-package.core-properties+xml"/>
  <Override PartName="/word/document.xml" ContentType="{{ word }}.document.main+xml"/>
  {% for name, type in types.items() %}
  <Override PartName="/word/{{ name }}.xml" ContentType="{{ office if type == 'theme' else word }}.{{ type }}+xml"/>
  {% endfor %}
</Types>
