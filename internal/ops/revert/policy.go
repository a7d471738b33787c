package revert

import (
	"gcedrift/internal/ops/gcloud"
)

const (
	updateSnapshots = "update snapshot-schedule"
	updateSchedule  = "update instance-schedule"
)

func setPolicyDescription(c *change) {
	flag := "--description=" + c.want.Attr("description").Text()
	switch {
	case !c.live.Attr("snapshot_schedule_policy").IsEmpty():
		c.update(updateSnapshots, flag)
	case !c.live.Attr("instance_schedule_policy").IsEmpty():
		c.update(updateSchedule, flag)
	default:
		noCommand(c)
	}
}

func setSnapshotCycle(c *change) {
	schedule := c.want.Get("snapshot_schedule_policy.0.schedule.0")
	hourly, daily := schedule.Get("hourly_schedule.0"), schedule.Get("daily_schedule.0")
	days := schedule.Get("weekly_schedule.0.day_of_weeks")
	switch {
	case !hourly.IsNull():
		c.update(updateSnapshots, "--hourly-schedule="+hourly.Attr("hours_in_cycle").Text(),
			"--start-time="+hourly.Attr("start_time").Text())
	case !daily.IsNull():
		c.update(updateSnapshots, "--daily-schedule", "--start-time="+daily.Attr("start_time").Text())
	case days.Len() == 1:
		c.update(updateSnapshots, "--weekly-schedule="+gcloud.Choice(days.Get("0.day").Text()),
			"--start-time="+days.Get("0.start_time").Text())
	default:
		never("gcloud takes a schedule of several days only from a file")(c)
	}
}
