package azure

// ARM types.
const (
	ServicePlan = "Microsoft.Web/serverFarms"
	Site        = "Microsoft.Web/sites"
	Slot        = Site + "/slots"
	StaticSite  = "Microsoft.Web/staticSites"
)

var _ = define(service{
	types: []Type{
		{Terraform: "azurerm_service_plan", ARM: ServicePlan},
		{Terraform: "azurerm_linux_web_app", ARM: Site, Principals: system},
		{Terraform: "azurerm_windows_web_app", ARM: Site, Principals: system},
		{Terraform: "azurerm_linux_function_app", ARM: Site, Principals: system},
		{Terraform: "azurerm_windows_function_app", ARM: Site, Principals: system},
		{Terraform: "azurerm_function_app_flex_consumption", ARM: Site, Principals: system},
		{Terraform: "azurerm_logic_app_standard", ARM: Site, Principals: system},
		{Terraform: "azurerm_linux_web_app_slot", ARM: Slot, Principals: system, parentID: "app_service_id"},
		{Terraform: "azurerm_windows_web_app_slot", ARM: Slot, Principals: system, parentID: "app_service_id"},
		{Terraform: "azurerm_linux_function_app_slot", ARM: Slot, Principals: system, parentID: "function_app_id"},
		{Terraform: "azurerm_windows_function_app_slot", ARM: Slot, Principals: system, parentID: "function_app_id"},
		{Terraform: "azurerm_static_web_app", ARM: StaticSite, Principals: system},
	},
	links: []Link{
		// The app's two hosts, NAME and NAME.scm, share an address, and may have a suffix that Azure chooses.
		{ARM: Site, Group: "sites", Zones: zones("privatelink.azurewebsites.net"), domain: "azurewebsites.net"},
		{ARM: Site, Group: "sites-{slot}", Zones: zones("privatelink.azurewebsites.net")},
		{ARM: StaticSite, Group: "staticSites", Zones: zones("privatelink.azurestaticapps.net", "privatelink.{partition}.azurestaticapps.net")},
	},
})
