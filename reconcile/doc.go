// Package reconcile compares a Terraform configuration, its state and the live
// Compute Engine inventory, and works out how to adopt the differences.
//
//	report, err := reconcile.Scan(ctx, reconcile.Inputs{Dirs: []string{"infra"}}, reconcile.ScanOptions{})
//	if err != nil {
//		return err
//	}
//	for _, finding := range report.Findings {
//		fmt.Println(finding.Severity, finding.Summary)
//	}
//
// Nothing in this package writes to the cloud.
package reconcile
