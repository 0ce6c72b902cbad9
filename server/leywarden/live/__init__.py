"""The websocket side: connections, the tables that they are at, and the lease."""
