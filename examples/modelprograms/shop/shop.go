// Package shop is a small web shop: sign in, fill a cart, and check out.
package shop

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Password is that of the one account.
const Password = "sesame"

const cookieName = "session"

// Shop is the application.
type Shop struct {
	*http.ServeMux
	mu     sync.Mutex
	visits map[string]*visit // by cookie
}

type visit struct {
	cart     []string
	checkout *checkout // nil while shopping
}

type checkout struct{ address string }

// New returns a shop that nobody has signed in to.
func New() *Shop {
	s := &Shop{ServeMux: http.NewServeMux(), visits: map[string]*visit{}}
	s.HandleFunc("POST /login", s.login)
	s.HandleFunc("POST /logout", func(_ http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.visits, token(r))
	})
	s.page("GET /cart", func(v *visit, _ *http.Request) (string, bool) { return strings.Join(v.cart, ","), true })
	s.page("POST /cart", func(v *visit, r *http.Request) (string, bool) {
		if v.checkout != nil {
			return "", false
		}
		if item := r.FormValue("item"); !slices.Contains(v.cart, item) {
			v.cart = append(v.cart, item)
			slices.Sort(v.cart)
		}
		return "", true
	})
	s.page("POST /checkout", func(v *visit, _ *http.Request) (string, bool) {
		if v.checkout != nil || len(v.cart) == 0 {
			return "", false
		}
		v.checkout = &checkout{}
		return "", true
	})
	s.page("POST /checkout/address", func(v *visit, r *http.Request) (string, bool) {
		if v.checkout == nil {
			return "", false
		}
		v.checkout.address = r.FormValue("address")
		return "", true
	})
	s.page("POST /checkout/cancel", func(v *visit, _ *http.Request) (string, bool) {
		began := v.checkout != nil
		v.checkout = nil
		return "", began
	})
	s.page("POST /checkout/pay", func(v *visit, _ *http.Request) (string, bool) {
		if v.checkout == nil || v.checkout.address == "" {
			return "", false
		}
		receipt := fmt.Sprintf("%s to %s", strings.Join(v.cart, ","), v.checkout.address)
		*v = visit{}
		return receipt, true
	})
	return s
}

func (s *Shop) login(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("password") != Password {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	cookie := &http.Cookie{Name: cookieName, Value: rand.Text(), Path: "/", HttpOnly: true}
	s.visits[cookie.Value] = &visit{}
	http.SetCookie(w, cookie)
}

// page serves those who are signed in. serve reports whether the request is in order.
func (s *Shop) page(pattern string, serve func(*visit, *http.Request) (body string, ok bool)) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		if v := s.visits[token(r)]; v == nil {
			w.WriteHeader(http.StatusUnauthorized)
		} else if body, ok := serve(v, r); ok {
			fmt.Fprint(w, body)
		} else {
			w.WriteHeader(http.StatusConflict)
		}
	})
}

func token(r *http.Request) string {
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return ""
	}
	return cookie.Value
}
