"""Numbers, colours and sections: what every layer needs in order to show a result."""
