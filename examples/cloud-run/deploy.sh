#!/bin/sh
# Creates a Cloud Run job that scans every night and writes to a bucket. An
# execution fails when something is new or unreadable; alert on that.
# Afterwards, run ../grant-read-access.sh for the account that this prints.
# To post the news to chat, name a secret that holds the webhook's URL in CHAT_WEBHOOK_SECRET.
set -eu

: "${PROJECT:?the project to run in}" "${REGION:?such as us-central1}"
: "${IMAGE:?the image built from the Dockerfile, pushed to Artifact Registry}"
: "${REPORT_BUCKET:?the name of an existing private bucket}"
: "${GIT_URL_SECRET:?a Secret Manager secret that holds the clone URL, with a read-only token}"
export CLOUDSDK_CORE_PROJECT="$PROJECT"

# account NAME prints the address of a service account, which it creates if need be.
account() {
	email=$1@$PROJECT.iam.gserviceaccount.com
	gcloud iam service-accounts describe "$email" >/dev/null 2>&1 ||
		gcloud iam service-accounts create "$1" >&2 || return
	echo "$email"
}
scanner=$(account gcedrift-scan)
trigger=$(account gcedrift-trigger)

gcloud storage buckets add-iam-policy-binding "gs://$REPORT_BUCKET" \
	--member "serviceAccount:$scanner" --role roles/storage.objectUser
for secret in "$GIT_URL_SECRET" ${CHAT_WEBHOOK_SECRET:+"$CHAT_WEBHOOK_SECRET"}; do
	gcloud secrets add-iam-policy-binding "$secret" \
		--member "serviceAccount:$scanner" --role roles/secretmanager.secretAccessor
done

# A retry would find the new findings in its baseline and succeed.
gcloud run jobs deploy gcedrift --region "$REGION" --image "$IMAGE" \
	--service-account "$scanner" --max-retries 0 --memory 2Gi \
	--set-secrets "INFRA_GIT_URL=$GIT_URL_SECRET:latest${CHAT_WEBHOOK_SECRET:+,CHAT_WEBHOOK=$CHAT_WEBHOOK_SECRET:latest}" \
	--add-volume "name=reports,type=cloud-storage,bucket=$REPORT_BUCKET,mount-options=uid=1000;gid=1000" \
	--add-volume-mount volume=reports,mount-path=/reports
gcloud run jobs add-iam-policy-binding gcedrift --region "$REGION" \
	--member "serviceAccount:$trigger" --role roles/run.invoker

verb=create
if gcloud scheduler jobs describe gcedrift --location "$REGION" >/dev/null 2>&1; then
	verb=update
fi
gcloud scheduler jobs "$verb" http gcedrift --location "$REGION" --schedule '17 3 * * *' \
	--http-method POST --oauth-service-account-email "$trigger" \
	--uri "https://run.googleapis.com/v2/projects/$PROJECT/locations/$REGION/jobs/gcedrift:run"

echo "The job runs as $scanner."
