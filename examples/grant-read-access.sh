#!/bin/sh
# Gives a service account all that scan, adopt --write and guard need.
#
#   grant-read-access.sh ACCOUNT-EMAIL STATE-BUCKET PROJECT...
set -eu

if [ $# -lt 3 ]; then
	echo "usage: $0 ACCOUNT-EMAIL STATE-BUCKET PROJECT..." >&2
	exit 1
fi
member=serviceAccount:$1
bucket=gs://${2#gs://}
shift 2

gcloud storage buckets add-iam-policy-binding "$bucket" --member "$member" --role roles/storage.objectViewer
for project in "$@"; do
	gcloud projects add-iam-policy-binding "$project" --member "$member" --role roles/compute.viewer --condition None
done
