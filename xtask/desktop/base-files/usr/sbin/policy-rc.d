#!/bin/sh
# Installing a package starts no daemon.
exit 101
