"""From words placed on a page, by a PDF or by OCR, to paragraphs and tables in reading order."""
