module github.com/tenon-iac/tenon/tools/kinds

go 1.26.8
