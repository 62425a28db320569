{% import "pptx/parts.xml" as parts %}
<p:viewPr {{ parts.namespaces() }}/>
