"""An article against the live stories."""
