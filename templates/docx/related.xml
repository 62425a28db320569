<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
{% for id, (type, target) in to.items() %}
  <Relationship Id="{{ id }}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{{ type }}" Target="{{ target }}"{% if type == "hyperlink" %} TargetMode="External"{% endif %}/>
{% endfor %}
</Relationships>
