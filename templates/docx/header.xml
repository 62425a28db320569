{% from "docx/parts.xml" import namespaces, run, paragraph, picture %}
{% set content %}
{% if part != "firstHeader" %}{{ run(short_title) }}{% endif %}
{% if logo and template == "brief" %}<w:r><w:tab/></w:r>{{ picture("logo", {"header": 2, "firstHeader": 3, "landscapeHeader": 4}[part], logo.small, authors | join(", ") or title) }}{% endif %}
{% endset %}
<w:hdr {{ namespaces }}>{{ paragraph("LandscapeHeader" if part == "landscapeHeader" else "Header", content) }}</w:hdr>
