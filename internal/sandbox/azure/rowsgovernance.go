package azure

func governanceRows() []*kind {
	return []*kind{}
}
