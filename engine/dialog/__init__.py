"""What both managers share: consent, the offers so far, bookings, validation, answers and wording."""
