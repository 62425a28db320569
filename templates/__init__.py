"""Jinja templates, style sheets and wording, shipped as `reportgen.templates`."""
