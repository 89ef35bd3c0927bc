# Everything runs as the default account, since the plugin sleeps after it makes another.
provider "google" {
  project = "demo-project"
  region  = "us-central1"
}

data "google_compute_default_service_account" "this" {}

data "google_storage_project_service_account" "this" {}

resource "google_kms_key_ring" "main" {
  name     = "main"
  location = "us-central1"
}

resource "google_kms_crypto_key" "main" {
  name            = "main"
  key_ring        = google_kms_key_ring.main.id
  rotation_period = "7776000s"
}

resource "google_kms_secret_ciphertext" "code" {
  crypto_key = google_kms_crypto_key.main.id
  plaintext  = "launch code"
}

data "google_kms_secret" "code" {
  crypto_key = google_kms_crypto_key.main.id
  ciphertext = google_kms_secret_ciphertext.code.ciphertext
}

resource "google_secret_manager_secret" "code" {
  secret_id = "code"
  replication {
    auto {}
  }
}

resource "google_secret_manager_secret_version" "code" {
  secret      = google_secret_manager_secret.code.id
  secret_data = data.google_kms_secret.code.plaintext
}

data "google_secret_manager_secret_version_access" "code" {
  secret     = google_secret_manager_secret.code.id
  depends_on = [google_secret_manager_secret_version.code]
}

output "opened" {
  value = nonsensitive(data.google_secret_manager_secret_version_access.code.secret_data)
}

resource "google_secret_manager_secret_iam_member" "code" {
  secret_id = google_secret_manager_secret.code.id
  role      = "roles/secretmanager.secretAccessor"
  member    = data.google_compute_default_service_account.this.member
}

resource "google_cloud_run_service" "old" {
  name     = "old"
  location = "us-central1"
  template {
    spec {
      containers {
        image = "us-docker.pkg.dev/cloudrun/container/hello"
        env {
          name = "CODE"
          value_from {
            secret_key_ref {
              name = google_secret_manager_secret.code.secret_id
              key  = google_secret_manager_secret_version.code.version
            }
          }
        }
      }
    }
  }
  depends_on = [google_secret_manager_secret_iam_member.code]
}

resource "google_cloud_run_v2_job" "batch" {
  name                = "batch"
  location            = "us-central1"
  deletion_protection = false
  template {
    template {
      containers {
        image = "us-docker.pkg.dev/cloudrun/container/job"
        env {
          name  = "SERVICE"
          value = google_cloud_run_service.old.status[0].url
        }
      }
    }
  }
}

resource "google_kms_crypto_key_iam_member" "storage" {
  crypto_key_id = google_kms_crypto_key.main.id
  role          = "roles/cloudkms.cryptoKeyEncrypterDecrypter"
  member        = data.google_storage_project_service_account.this.member
}

resource "google_storage_bucket" "source" {
  name     = "demo-source"
  location = "US-CENTRAL1"
  encryption {
    default_kms_key_name = google_kms_crypto_key.main.id
  }
  depends_on = [google_kms_crypto_key_iam_member.storage]
}

resource "google_pubsub_topic" "ticks" {
  name = "ticks"
}

resource "google_cloudfunctions2_function" "tick" {
  name     = "tick"
  location = "us-central1"
  build_config {
    runtime     = "go124"
    entry_point = "Tick"
    source {
      storage_source {
        bucket = google_storage_bucket.source.name
        object = "tick.zip"
      }
    }
  }
  service_config {
    max_instance_count = 1
  }
  event_trigger {
    event_type   = "google.cloud.pubsub.topic.v1.messagePublished"
    pubsub_topic = google_pubsub_topic.ticks.id
    retry_policy = "RETRY_POLICY_RETRY"
  }
}

resource "google_cloud_scheduler_job" "nightly" {
  name     = "nightly"
  schedule = "0 3 * * *"
  http_target {
    uri         = google_cloudfunctions2_function.tick.url
    http_method = "POST"
    oidc_token {
      service_account_email = data.google_compute_default_service_account.this.email
    }
  }
}
