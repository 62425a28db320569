{% import "pptx/parts.xml" as parts %}
<p:presentationPr {{ parts.namespaces() }}/>
