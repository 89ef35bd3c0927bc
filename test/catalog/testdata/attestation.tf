resource "azurerm_attestation_provider" "enclaves" {
  name                = "enclaves"
  resource_group_name = azurerm_resource_group.main.name
  location            = azurerm_resource_group.main.location

  # An unsigned token with an AttestationPolicy claim.
  tpm_policy_base64 = "eyJhbGciOiJub25lIn0.eyJBdHRlc3RhdGlvblBvbGljeSI6ImRtVnljMmx2YmoweExqQTcifQ."
}
