{% from "docx/parts.xml" import namespaces, run, paragraph, picture %}
{% set content %}
{{ run(short_title) }}
{% if logo and template == "brief" %}<w:r><w:tab/></w:r>{{ picture("logo", 2, logo.small, authors | join(", ") or title) }}{% endif %}
{% endset %}
<w:hdr {{ namespaces }}>{{ paragraph("Header", content) }}</w:hdr>
