#!/bin/sh
# Upgrades Temporal's two databases, and sets them up if that finds none.
set -eu
for store in temporal:temporal temporal_visibility:visibility; do
    tool="temporal-sql-tool --plugin postgres12 --ep temporal-postgres -p 5432 -u temporal"
    tool="$tool --db ${store%:*}"
    update="update-schema -d /etc/temporal/schema/postgresql/v12/${store#*:}/versioned"
    if ! $tool $update; then
        $tool create
        $tool setup-schema -v 0.0
        $tool $update
    fi
done
