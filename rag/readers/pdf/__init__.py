"""PDF: words and drawings from PDFium, arranged into paragraphs, tables and figures."""
