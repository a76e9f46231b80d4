"""What the user has set and stored: settings, profiles and tokens."""
