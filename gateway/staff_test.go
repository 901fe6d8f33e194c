package gateway_test

import "testing"

func (s *site) addStaffLink(plan string) (path string) {
	s.t.Helper()
	links := s.gateway.AdminURL() + "/v1/rooms/main/staff-links"
	return s.app().send("POST", links, plan, "Authorization: Bearer "+adminToken).expect(201).field("path")
}

func TestAStaffLinkForOneBrowserSurvivesPreviewsAndWorksAgainOnlyThere(t *testing.T) {
	s := newSite(t, nil)
	s.admin("PATCH", "/v1/rooms/main", `{"mode": "closed"}`)
	const landing = "/box office?day=1&row=%2F#top"
	link := s.addStaffLink(`{"label": "Box office", "one_browser": true, "lands_on": "` + landing + `"}`)
	open := func(v *visitor) *answer { return v.get(v.get(link).expect(303).header.Get("Location")) }

	open(s.app()).expect(403).has("code", "bad_staff_link")
	clerk, rival := s.browser(), s.browser()
	rivalsSecondStep := rival.get(link).expect(303).header.Get("Location")
	open(clerk).expect(303).hasHeader("Location", landing)
	if cookies := clerk.get("/").seen().Header.Get("Cookie"); cookies != "" {
		t.Errorf("the site got the cookies %s", cookies)
	}
	rival.get(rivalsSecondStep).expect(403)

	s.app().send("DELETE", s.gateway.AdminURL()+"/v1/rooms/main/sessions", "", "Authorization: Bearer "+adminToken)
	s.expectCount("staff", 0)
	s.stop()
	s.start()
	s.browser().get(link).expect(403).has("code", "bad_staff_link")
	clerk.get(link).expect(303).hasHeader("Location", landing)
	s.expectCount("staff", 1)
}
