"""What both managers share: consent, the offers so far, bookings, answers and replies."""
