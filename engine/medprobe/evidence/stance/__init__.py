"""Reading one sentence for what it says about two terms."""
