#!/bin/sh
# Creates or upgrades Temporal's two databases. Running it again changes nothing.
set -eu
for store in temporal:temporal temporal_visibility:visibility; do
    tool="temporal-sql-tool --plugin postgres12 --ep temporal-postgres -p 5432 -u temporal"
    tool="$tool --db ${store%:*}"
    $tool create
    $tool setup-schema -v 0.0
    $tool update-schema -d "/etc/temporal/schema/postgresql/v12/${store#*:}/versioned"
done
