{% from "docx/parts.xml" import namespaces %}
<w:fonts {{ namespaces }}>
{% for name, styles in embedded.items() %}
{% set serif = template == "appendix" or name != fonts.text %}
<w:font w:name="{{ name }}">
  <w:altName w:val="{{ 'Times New Roman' if serif else 'Calibri' }}"/>
  <w:family w:val="{{ 'roman' if serif else 'swiss' }}"/><w:pitch w:val="variable"/>
  {% for style, key, index in styles %}
  <w:embed{{ style }} r:id="font{{ index }}" w:fontKey="{{ key }}"/>
  {% endfor %}
</w:font>
{% endfor %}
</w:fonts>
