{% from "docx/parts.xml" import namespaces, run, paragraph, field %}
{% set content %}
{{ run(footer) }}
{% if part != "firstFooter" or template != "brief" %}<w:r><w:tab/></w:r>{{ field("PAGE", "1") }}{% endif %}
{% endset %}
<w:ftr {{ namespaces }}>{{ paragraph("LandscapeFooter" if part == "landscapeFooter" else "Footer", content) }}</w:ftr>
