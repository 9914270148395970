package shop

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/testera-go/testera/check/model"
)

// The application is three models, each one state of the next: checking out
// is a state of shopping, and shopping is a state of the site.
type (
	site     struct{ shopping *shopping }
	shopping struct {
		cart   map[string]bool
		paying *paying
	}
	paying struct{ address string }
)

type (
	login      string
	logout     struct{}
	viewCart   struct{}
	addItem    string
	begin      struct{}
	setAddress string
	cancel     struct{}
	pay        struct{}
)

type reply struct {
	Status int
	Body   string
}

var (
	ok       = reply{Status: http.StatusOK}
	conflict = reply{Status: http.StatusConflict}
	refused  = reply{Status: http.StatusUnauthorized}
)

func checkoutModel() *model.Model[paying] {
	m := model.New(paying{}).Accept("there is an address", func(s *paying) bool { return s.address != "" })
	model.Call(m, func(s *paying, address setAddress) reply { s.address = string(address); return ok }).Over("home", "work")
	return m
}

func shoppingModel() *model.Model[shopping] {
	m, checkout := model.New(shopping{cart: map[string]bool{}}), checkoutModel()
	model.Nest(m, checkout, func(s *shopping) *paying { return s.paying })

	model.Call(m, func(s *shopping, _ viewCart) reply { return reply{http.StatusOK, s.items()} })
	model.Call(m, func(s *shopping, item addItem) reply { s.cart[string(item)] = true; return ok }).
		Over("jam", "tea").
		When("not checking out", func(s *shopping, _ addItem) bool { return s.paying == nil }).Else(conflict)
	model.Call(m, func(s *shopping, _ begin) reply { s.paying = checkout.Start(); return ok }).
		When("not checking out", func(s *shopping, _ begin) bool { return s.paying == nil }).Else(conflict).
		When("something in the cart", func(s *shopping, _ begin) bool { return len(s.cart) > 0 }).Else(conflict)
	model.Call(m, func(s *shopping, _ cancel) reply { s.paying = nil; return ok }).
		When("checking out", func(s *shopping, _ cancel) bool { return s.paying != nil }).Else(conflict)
	model.Call(m, func(s *shopping, _ pay) reply {
		receipt := s.items() + " to " + s.paying.address
		*s = *m.Start()
		return reply{http.StatusOK, receipt}
	}).
		When("checking out", func(s *shopping, _ pay) bool { return s.paying != nil }).Else(conflict).
		When("the checkout is complete", func(s *shopping, _ pay) bool { return checkout.Accepts(s.paying) }).Else(conflict)
	return m.Invariant("nobody checks out an empty cart", func(s *shopping) bool { return s.paying == nil || len(s.cart) > 0 })
}

func (s *shopping) items() string { return strings.Join(slices.Sorted(maps.Keys(s.cart)), ",") }

func siteModel() *model.Model[site] {
	m, inner := model.New(site{}), shoppingModel()
	model.Nest(m, inner, func(s *site) *shopping { return s.shopping })

	model.Call(m, func(s *site, _ login) reply { s.shopping = inner.Start(); return ok }).
		Over(Password, "guess").
		When("signed out", func(s *site, _ login) bool { return s.shopping == nil }).
		When("the right password", func(_ *site, password login) bool { return password == Password }).Else(refused)
	model.Call(m, func(s *site, _ logout) reply { s.shopping = nil; return ok })
	// A second declaration of an action covers the states that the nested model does not.
	model.Call(m, func(*site, viewCart) reply { return refused }).
		When("signed out", func(s *site, _ viewCart) bool { return s.shopping == nil })
	return m.Accept("signed out", func(s *site) bool { return s.shopping == nil })
}

// browser keeps its cookie after signing out, as a thief of it would.
type browser struct {
	app    http.Handler
	cookie *http.Cookie
}

func (b *browser) send(method, target string) reply {
	request, response := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
	if b.cookie != nil {
		request.AddCookie(b.cookie)
	}
	b.app.ServeHTTP(response, request)
	for _, cookie := range response.Result().Cookies() {
		b.cookie = cookie
	}
	return reply{response.Code, response.Body.String()}
}

func adapter(newApp func() http.Handler) *model.Adapter {
	return model.Adapt(func() *browser { return &browser{app: newApp()} },
		model.OnCall(func(b *browser, password login) reply { return b.send("POST", "/login?password="+string(password)) }),
		model.OnCall(func(b *browser, _ logout) reply { return b.send("POST", "/logout") }),
		model.OnCall(func(b *browser, _ viewCart) reply { return b.send("GET", "/cart") }),
		model.OnCall(func(b *browser, item addItem) reply { return b.send("POST", "/cart?item="+string(item)) }),
		model.OnCall(func(b *browser, _ begin) reply { return b.send("POST", "/checkout") }),
		model.OnCall(func(b *browser, a setAddress) reply { return b.send("POST", "/checkout/address?address="+string(a)) }),
		model.OnCall(func(b *browser, _ cancel) reply { return b.send("POST", "/checkout/cancel") }),
		model.OnCall(func(b *browser, _ pay) reply { return b.send("POST", "/checkout/pay") }))
}

func newShop() http.Handler { return New() }

func TestShop(t *testing.T) {
	suite := siteModel().Explore(t).Suite(model.Transitions)
	if suite.Uncovered != nil {
		t.Errorf("the tour leaves out %q", suite.Uncovered)
	}
	suite.Run(t, adapter(newShop))
}

// A scenario names only what it cares about. The model fills in the rest, and checks every reply.
func TestChangeOfMind(t *testing.T) {
	scenario := model.Sequence(setAddress("work"), cancel{}, setAddress("home"))
	model.Restrict(siteModel(), scenario).Pursue(t, adapter(newShop))
}

// forgetfulShop has a seeded fault: signing out leaves a session that is checking out alive.
func forgetfulShop() http.Handler {
	s := New()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if v := s.visits[token(r)]; r.URL.Path != "/logout" || v == nil || v.checkout == nil {
			s.ServeHTTP(w, r)
		}
	})
}

func TestLingeringSessionIsCaught(t *testing.T) {
	report := siteModel().Traverse(t, adapter(forgetfulShop), model.Expect(model.Failed))
	if report.Failure != nil && len(report.Failure.Steps) != 5 {
		t.Error("the shortest failure is login, addItem, begin, logout, viewCart")
	}
}
