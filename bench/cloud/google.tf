# Five resources for each of var.n.
variable "n" { type = number }

provider "google" { project = "demo-project" }

resource "google_service_account" "a" {
  count      = var.n
  account_id = "worker-${count.index}"
}

resource "google_pubsub_topic" "t" {
  count = var.n
  name  = "topic-${count.index}"
}

resource "google_pubsub_subscription" "s" {
  count = var.n
  name  = "work-${count.index}"
  topic = google_pubsub_topic.t[count.index].id
}

resource "google_pubsub_subscription_iam_member" "m" {
  count        = var.n
  subscription = google_pubsub_subscription.s[count.index].id
  role         = "roles/pubsub.subscriber"
  member       = google_service_account.a[count.index].member
}

resource "google_project_iam_member" "p" {
  count   = var.n
  project = "demo-project"
  role    = "roles/logging.logWriter"
  member  = google_service_account.a[count.index].member
}
