"""What a user does to a site: teach it, score it, look after it and share its classes."""
