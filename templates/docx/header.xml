{% from "docx/parts.xml" import namespaces, run, paragraph, picture %}
{% set content %}
{% if part != "firstHeader" %}{{ run(short_title) }}{% endif %}
{% if logo and template == "brief" %}<w:r><w:tab/></w:r>{{ picture("logo", 3 if part == "firstHeader" else 2, logo.small, authors | join(", ") or title) }}{% endif %}
{% endset %}
<w:hdr {{ namespaces }}>{{ paragraph("Header", content) }}</w:hdr>
