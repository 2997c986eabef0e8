"""Finding and normalising phone numbers and e-mail addresses. No database."""
