"""What exported scripts run on. The api only copies this source; see `bundle`."""
