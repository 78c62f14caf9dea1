"""`newsieve notify`: a reader of the API that passes developments on through Apprise."""
