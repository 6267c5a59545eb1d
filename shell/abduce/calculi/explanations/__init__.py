"""What each calculus says of its beliefs. A run imports none of this."""
