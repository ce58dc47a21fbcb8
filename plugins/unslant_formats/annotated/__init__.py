"""What annotation tools export, and corpora of that shape: text, spans and links."""
