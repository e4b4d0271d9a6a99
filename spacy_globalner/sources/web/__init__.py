"""Web search. `source` paginates and filters, `client` sends the requests, and each service's
module only builds its requests and parses its responses."""
