"""What two or more services share: contracts, tables, the bus, the store and the egress policy."""
