"""One signed-in workspace. Its services return only what the user's rules allow; the API and stores are private."""
