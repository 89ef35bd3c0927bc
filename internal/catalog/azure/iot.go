package azure

// ARM types.
const (
	IoTHub          = "Microsoft.Devices/iotHubs"
	IoTProvisioning = "Microsoft.Devices/provisioningServices"
	DeviceUpdate    = "Microsoft.DeviceUpdate/accounts"
	IoTCentral      = "Microsoft.IoTCentral/iotApps"
	DigitalTwins    = "Microsoft.DigitalTwins/digitalTwinsInstances"
)

var _ = define(service{
	types: []Type{
		{Terraform: "azurerm_iothub", ARM: IoTHub, Principals: system},
		{Terraform: "azurerm_iothub_dps", ARM: IoTProvisioning},
		{Terraform: "azurerm_iotcentral_application", ARM: IoTCentral, Principals: system},
		{Terraform: "azurerm_digital_twins_instance", ARM: DigitalTwins, Principals: system},
	},
	links: []Link{
		{ARM: IoTHub, Group: "iotHub", Zones: zones("privatelink.azure-devices.net", "privatelink.servicebus.windows.net"), domain: "azure-devices.net"},
		{ARM: IoTProvisioning, Group: "iotDps", Zones: zones("privatelink.azure-devices-provisioning.net"), Hosts: hostIn("azure-devices-provisioning.net", "")},
		{ARM: DeviceUpdate, Group: "DeviceUpdate", Zones: zones("privatelink.api.adu.microsoft.com")},
		{ARM: IoTCentral, Group: "iotApp", Zones: zones(
			"privatelink.azureiotcentral.com",
			"privatelink.azure-devices.net",
			"privatelink.servicebus.windows.net",
			"privatelink.azure-devices-provisioning.net",
		)},
		{ARM: DigitalTwins, Group: "API", Zones: zones("privatelink.digitaltwins.azure.net")},
	},
})
