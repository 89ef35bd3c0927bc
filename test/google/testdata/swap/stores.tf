resource "google_project_service" "kept" {
  service = "dns.googleapis.com"
}

resource "google_project_service" "disabled" {
  service                    = "redis.googleapis.com"
  disable_on_destroy         = true
  disable_dependent_services = var.edited
}

resource "google_storage_bucket" "bare" {
  name     = "demo-bare"
  location = "eu"
}

resource "google_storage_bucket" "full" {
  name                        = "demo-full"
  location                    = "US-CENTRAL1"
  storage_class               = var.edited ? "NEARLINE" : null
  uniform_bucket_level_access = true
  public_access_prevention    = var.edited ? "inherited" : "enforced"
  requester_pays              = !var.edited
  default_event_based_hold    = var.edited
  labels                      = var.edited ? { tier = "gold" } : { tier = "silver", old = "yes" }

  versioning {
    enabled = !var.edited
  }

  soft_delete_policy {
    retention_duration_seconds = var.edited ? 0 : 864000
  }

  lifecycle_rule {
    action {
      type = "Delete"
    }
    condition {
      age        = var.edited ? 60 : 30
      with_state = "ARCHIVED"
    }
  }

  lifecycle_rule {
    action {
      type          = "SetStorageClass"
      storage_class = "COLDLINE"
    }
    condition {
      num_newer_versions = 3
      matches_prefix     = ["logs/"]
    }
  }

  dynamic "cors" {
    for_each = var.edited ? [] : [1]
    content {
      origin          = ["https://example.com"]
      method          = ["GET", "HEAD"]
      max_age_seconds = 3600
    }
  }

  website {
    main_page_suffix = "index.html"
    not_found_page   = var.edited ? "404.html" : null
  }

  logging {
    log_bucket = google_storage_bucket.bare.name
  }

  dynamic "retention_policy" {
    for_each = var.edited ? [1] : []
    content {
      retention_period = 3600
    }
  }

  encryption {
    default_kms_key_name = "projects/demo-project/locations/us-central1/keyRings/ring/cryptoKeys/key"
  }
}

resource "google_artifact_registry_repository" "bare" {
  repository_id = "bare"
  format        = "python"
}

resource "google_artifact_registry_repository" "full" {
  repository_id          = "full"
  location               = "europe-west1"
  format                 = "DOCKER"
  description            = var.edited ? null : "Images"
  labels                 = { tier = "gold" }
  cleanup_policy_dry_run = !var.edited

  docker_config {
    immutable_tags = !var.edited
  }

  cleanup_policies {
    id     = "drop-old"
    action = "DELETE"
    condition {
      tag_state  = "UNTAGGED"
      older_than = var.edited ? "30d" : "86400s"
    }
  }

  cleanup_policies {
    id     = "keep-recent"
    action = "KEEP"
    most_recent_versions {
      keep_count = 5
    }
  }
}

resource "google_artifact_registry_repository" "mirror" {
  repository_id = "mirror"
  format        = "DOCKER"
  mode          = "REMOTE_REPOSITORY"

  remote_repository_config {
    description = "Docker Hub"
    docker_repository {
      public_repository = "DOCKER_HUB"
    }
  }
}

resource "google_logging_project_sink" "bare" {
  name        = "bare"
  destination = "storage.googleapis.com/${google_storage_bucket.bare.name}"
}

resource "google_logging_project_sink" "shared" {
  name                   = "shared"
  destination            = "pubsub.googleapis.com/projects/demo-project/topics/logs"
  unique_writer_identity = false
}

resource "google_logging_project_sink" "local" {
  name        = "local"
  destination = "logging.googleapis.com/projects/demo-project/locations/global/buckets/audit"
}

resource "google_logging_project_sink" "full" {
  name        = "full"
  project     = "demo-shop"
  destination = "bigquery.googleapis.com/projects/demo-project/datasets/logs"
  filter      = var.edited ? "severity >= WARNING" : "severity >= ERROR"
  description = var.edited ? null : "Errors"
  disabled    = var.edited

  bigquery_options {
    use_partitioned_tables = !var.edited
  }

  exclusions {
    name     = "health"
    filter   = "httpRequest.requestUrl = \"/healthz\""
    disabled = var.edited
  }
}
